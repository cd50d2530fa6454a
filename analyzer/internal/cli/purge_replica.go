package cli

import "smartconfig/analyzer/internal/replica"

// reportHoldings names each chain that is beyond a purge's reach.
func (s *session) reportHoldings(holdings []replica.Holding) {
	for i, h := range holdings {
		s.problems = true
		if s.JSON {
			printJSON(s.out, struct {
				Action   string `json:"action"`
				Replica  string `json:"replica"`
				Chain    string `json:"chain"`
				Versions int    `json:"versions"`
			}{"keep", h.Destination, h.Chain, h.Versions})
			continue
		}
		s.remark("not erased: a replica may still hold %s, in %s/%s", count(h.Versions, "version"), h.Destination, h.Chain)
		if i+1 == len(holdings) || holdings[i+1].Destination != h.Destination {
			s.remark("after the purge, push, which begins a chain without them; then delete what is named above: %s", s.inline("push", h.Destination))
		}
	}
}
