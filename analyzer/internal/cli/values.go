package cli

import (
	"errors"
	"fmt"
	"reflect"
	"strconv"
	"strings"
	"time"

	"github.com/alecthomas/kong"

	"smartconfig/analyzer/internal/when"
	"smartconfig/shared/scope"
)

// decoder has kong read a flag's or an argument's value with decode. kong's own
// decoders word their errors for programmers.
func decoder[Value any](decode func(text string, of *kong.Value) (Value, error)) kong.Mapper {
	return kong.MapperFunc(func(ctx *kong.DecodeContext, target reflect.Value) error {
		if flag := ctx.Value.Flag; flag != nil && !ctx.Scan.Peek().IsValue() {
			return fmt.Errorf("needs a value, as in --%s=%s", flag.Name, flag.PlaceHolder)
		}
		value, err := decode(ctx.Scan.Pop().String(), ctx.Value)
		target.Set(reflect.ValueOf(value).Convert(target.Type()))
		return err
	})
}

// decodeBytes takes text as it is. kong goes by way of JSON, which would spoil a name that is not UTF-8.
func decodeBytes(text string, of *kong.Value) (string, error) {
	// An unset shell variable must not turn --root "$MNT" into the running machine.
	flag := of.Flag
	needsText := flag != nil && flag.Name != "message" && len(flag.Envs) == 0
	if needsText && text == "" {
		return "", errors.New("cannot be empty")
	}
	return text, nil
}

func decodeCount(text string, _ *kong.Value) (uint, error) {
	n, err := strconv.ParseUint(text, 10, 31)
	if err != nil {
		return 0, fmt.Errorf("%q is not a number such as 20", text)
	}
	return uint(n), nil
}

func decodeLength(text string, _ *kong.Value) (time.Duration, error) { return when.ParseLength(text) }

func decodeTier(text string, _ *kong.Value) (uint8, error) {
	for _, tier := range scope.Tiers {
		if text == fmt.Sprint(tier) || strings.EqualFold(text, tier.Name()) {
			return uint8(tier), nil
		}
	}
	return 0, fmt.Errorf("%q is not 1 to 4, nor boot, access, network or other", text)
}
