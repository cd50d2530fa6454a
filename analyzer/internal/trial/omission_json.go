package trial

import (
	"encoding/json"

	"smartconfig/analyzer/internal/restore"
	"smartconfig/shared/store"
)

// storedOmission has a reason's words beside its code, for a build that does not know the code.
type storedOmission struct {
	Path   store.Text `json:"path"`
	Words  string     `json:"reason"`
	Code   string     `json:"code,omitempty"`
	Detail store.Text `json:"detail,omitempty"`
}

// MarshalJSON gives the omission as it is stored with its trial.
func (o Omission) MarshalJSON() ([]byte, error) {
	return json.Marshal(storedOmission{Path: o.Path, Words: o.Reason.String(), Code: o.Reason.Code(), Detail: o.Detail})
}

// UnmarshalJSON also reads an omission that was stored with words alone.
func (o *Omission) UnmarshalJSON(data []byte) error {
	var stored storedOmission
	err := json.Unmarshal(data, &stored)
	if err != nil {
		return err
	}
	*o = Omission{Path: stored.Path, Reason: restore.ReasonOf(stored.Code, stored.Words), Detail: stored.Detail}
	return nil
}
