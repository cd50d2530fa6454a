package cli

func trialListings() []listing { return nil }

type trialStatusJSON struct{}

func (r *report) trialJSON() trialStatusJSON { return trialStatusJSON{} }

func (r *report) trialLines() []line { return nil }

func (r *report) trialNotices() []notice { return nil }

func (r *report) printTrialMetrics() {}
