package launcher

import (
	"errors"

	"srtscope/launcher/internal/deploy"
	"srtscope/launcher/internal/recipe"
	"srtscope/launcher/internal/srtenv"
	"srtscope/launcher/internal/tachometer"
)

// deployTachometer returns, together with an error, what the parts of the description that are right give.
func deployTachometer(job Job) (*deploy.Deployment, error) {
	list, err := tachometer.Read(job.Tachometer)
	if err != nil && job.Recipe != "" {
		d, recipeErr := deployRecipe(job)
		return d, errors.Join(err, recipeErr)
	}
	if err != nil {
		return nil, err
	}

	var recipeErr error
	if job.Recipe != "" {
		var outline deploy.Outline
		outline, recipeErr = readOutline(job)
		if recipeErr == nil {
			return list.Deploy(outline, job.AllRanks), nil
		}
	}

	frontendType, typeErr := srtenv.FrontendType(job.Getenv)
	return list.Deploy(deploy.Outline{FrontendType: frontendType}, job.AllRanks), errors.Join(recipeErr, typeErr)
}

func readOutline(job Job) (deploy.Outline, error) {
	r, err := recipe.Read(job.Recipe)
	if err != nil {
		return deploy.Outline{}, err
	}
	groups, err := nodeGroups(job)
	if err != nil && job.Nodelist != "" { // the list makes SLURM's variables unnecessary
		return deploy.Outline{}, err
	}
	return r.Outline(groups)
}
