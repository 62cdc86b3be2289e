package project

import (
	"reflect"
	"slices"
	"strings"
)

// secretKeys are those of an app's config under which a secret may stand.
var secretKeys = []string{"token", "password", "secret", "headers", "url"}

// secretsIn returns the texts under such keys, or all of them if v is under one itself.
func secretsIn(v reflect.Value, secret bool) (found []string) {
	switch v.Kind() {
	case reflect.String:
		if secret {
			return []string{v.String()}
		}
	case reflect.Pointer, reflect.Interface:
		return secretsIn(v.Elem(), secret)
	case reflect.Slice, reflect.Map:
		for _, item := range v.Seq2() {
			found = append(found, secretsIn(item, secret)...)
		}
	case reflect.Struct:
		for field, value := range v.Fields() {
			if field.IsExported() || field.Anonymous {
				found = append(found, secretsIn(value, secret || slices.Contains(secretKeys, field.Tag.Get("yaml")))...)
			}
		}
	}
	return found
}

// reveals reports whether a variable's value is one of the secrets, or a part of
// one that is too long to be there by chance.
func reveals(value string, secrets []string) bool {
	const shortest = 8
	value = strings.TrimSpace(value)
	return value != "" && slices.ContainsFunc(secrets, func(s string) bool { return s == value || len(value) >= shortest && strings.Contains(s, value) })
}
