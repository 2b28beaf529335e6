package processor

import (
	"context"
	"io"

	"srtscope/processor/internal/analysis/decide"
	"srtscope/processor/internal/report"
	"srtscope/processor/internal/tables"
	"srtscope/schema"
)

// Report writes the page of a campaign: the choice of Best, and the changes that CompareConfigurations finds. It returns the former.
func Report(ctx context.Context, configs []Configuration, query BestQuery, w io.Writer) (*schema.Ranking, error) {
	checked, err := decide.NewQuery(query.By, query.SLO, query.prices())
	if err != nil {
		return nil, QueryError{err}
	}

	configs, err = settleConfigurations(configs)
	if err != nil {
		return nil, err
	}
	read, err := readConfigurations(ctx, configs, append(checked.Figures(), decide.ComparedFigures(nil)...))
	if err != nil {
		return nil, err
	}

	campaign := report.Campaign{Prices: query.prices()}
	campaign.Decision, err = decide.Decide(read, checked)
	if err != nil {
		return nil, QueryError{err}
	}
	if len(read) > 1 {
		campaign.Comparison = decide.Compare(read, nil)
	}
	return campaign.Ranking, report.WriteCampaign(w, campaign)
}

// IsReport reports whether content is a page of ours, of any run, campaign or release.
func IsReport(content *io.SectionReader) bool { return tables.IsOurPage(content) }
