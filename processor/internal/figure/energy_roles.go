package figure

import "srtscope/schema"

func init() {
	add(
		roleEnergy(schema.RolePrefill),
		rolePower(schema.RolePrefill),
		roleJoulesPerToken(schema.RolePrefill, "input"),

		roleEnergy(schema.RoleDecode),
		rolePower(schema.RoleDecode),
		roleJoulesPerToken(schema.RoleDecode, "output"),

		roleEnergy(schema.RoleAgg),
		rolePower(schema.RoleAgg),
		roleJoulesPerToken(schema.RoleAgg, "input"),
		roleJoulesPerToken(schema.RoleAgg, "output"),
	)
}

func roleEnergy(role string) Figure {
	return Figure{
		Name:    role + "_gpu_energy_j",
		Unit:    "J",
		Meaning: "the energy of the " + role + " workers' GPUs; it is unknown if any GPU serves two roles",
		Scope:   Deployment,
		Source:  Power,
		Formula: func(f *Facts) float64 { return f.Energy.OfRole(role).Joules() },
	}
}

func rolePower(role string) Figure {
	return Figure{
		Name:    role + "_avg_power_w",
		Unit:    "W",
		Meaning: "the mean power of one GPU of the " + role + " workers",
		Scope:   Deployment,
		Source:  Power,
		Formula: func(f *Facts) float64 {
			use := f.Energy.OfRole(role)
			return use.Joules() / f.DurationS / use.GPUs()
		},
	}
}

// roleJoulesPerToken takes the kind of token: "input" or "output".
func roleJoulesPerToken(role, kind string) Figure {
	joules := role + "_gpu_energy_j"
	tokens := "client_" + kind + "_tokens"
	return Figure{
		Name:    role + "_joules_per_" + kind + "_token",
		Unit:    "J/token",
		Meaning: "`" + joules + "` over `" + tokens + "`",
		Better:  Lower,
		Scope:   Deployment,
		Source:  Power,
		Formula: func(f *Facts) float64 { return f.Value(joules) / validCount(f, tokens) },
	}
}
