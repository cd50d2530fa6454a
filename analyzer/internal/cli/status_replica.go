package cli

func replicaListings() []listing { return nil }

type replicaStatusJSON struct{}

func (r *report) replicaJSON() replicaStatusJSON { return replicaStatusJSON{} }

func (r *report) replicaLines() []line { return nil }

func (r *report) replicaNotices() []notice { return nil }

func (r *report) printReplicaMetrics() {}
