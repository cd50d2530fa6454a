package config

import (
	"reflect"
	"strings"
)

// setting is one of Config's, as it is explained to someone who got it wrong.
type setting struct{ table, name, example string }

func settings() (all []setting) {
	for table := range reflect.TypeFor[Config]().Fields() {
		for field := range table.Type.Fields() {
			all = append(all, setting{table.Tag.Get("toml"), field.Tag.Get("toml"), field.Tag.Get("example")})
		}
	}
	return all
}

// tables returns the headings of Config's tables, as a file has them.
func tables() (headings []string) {
	for table := range reflect.TypeFor[Config]().Fields() {
		headings = append(headings, "["+table.Tag.Get("toml")+"]")
	}
	return headings
}

// settingNamed returns the zero setting if there is none.
func settingNamed(name string) setting {
	for _, s := range settings() {
		if strings.EqualFold(s.name, name) {
			return s
		}
	}
	return setting{}
}

func (s setting) advice() string {
	if s.name == "" {
		return "expected " + strings.Join(tables(), ", ") + ` or NAME = "VALUE"; a comment starts with #`
	}
	return "write it as in: " + s.name + " = " + s.example
}
