package cli

func seedListings() []listing { return nil }

type seedStatusJSON struct{}

func (r *report) seedJSON() seedStatusJSON { return seedStatusJSON{} }

func (r *report) seedLines() []line { return nil }
