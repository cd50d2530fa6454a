package trial

import (
	"encoding/json"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/store"
)

// storedGap has a reason's words beside its code, for a build that does not know the code.
type storedGap struct {
	Path   store.Text `json:"path"`
	Words  string     `json:"reason"`
	Code   string     `json:"code,omitempty"`
	Detail store.Text `json:"detail,omitempty"`
}

// MarshalJSON gives the gap as it is stored with its trial.
func (g Gap) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedGap{Path: g.Path, Words: g.Reason.String(), Code: g.Reason.Code(), Detail: g.Detail})
}

// UnmarshalJSON also reads a gap that was stored with words alone.
func (g *Gap) UnmarshalJSON(data []byte) error {
	var stored storedGap
	err := json.Unmarshal(data, &stored)
	if err != nil {
		return err
	}
	*g = Gap{Path: stored.Path, Reason: restore.ReasonOf(stored.Code, stored.Words), Detail: stored.Detail}
	return nil
}
