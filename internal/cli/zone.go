package cli

import (
	"errors"
	"time"
	_ "time/tzdata" // containers often have no zone files
)

// Zone is a flag that takes a time zone, such as UTC, Asia/Tokyo or +02:00.
type Zone struct{ Location *time.Location }

// Set implements pflag.Value.
func (z *Zone) Set(text string) error {
	if t, err := time.Parse("Z07:00", text); err == nil {
		_, offset := t.Zone()
		z.Location = time.FixedZone(text, offset)
		return nil
	}

	location, err := time.LoadLocation(text)
	if err != nil {
		return errors.New("expected a zone such as UTC, Asia/Tokyo or +02:00")
	}
	z.Location = location
	return nil
}

// Type implements pflag.Value.
func (*Zone) Type() string { return "ZONE" }

func (z *Zone) String() string {
	if z.Location == nil {
		return ""
	}
	return z.Location.String()
}
