package project

import (
	"reflect"
	"strings"
)

// secretsIn returns the values of the keys named token or secret, anywhere in a config.
func secretsIn(v reflect.Value) (found []string) {
	switch v.Kind() {
	case reflect.Pointer, reflect.Interface:
		return secretsIn(v.Elem())
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			found = append(found, secretsIn(item)...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			key := field.Tag.Get("yaml")
			if (key == "token" || key == "secret") && value.Kind() == reflect.String && value.Len() > 0 {
				found = append(found, strings.TrimSpace(value.String()))
			} else if field.IsExported() || field.Anonymous {
				found = append(found, secretsIn(value)...)
			}
		}
	}
	return found
}
