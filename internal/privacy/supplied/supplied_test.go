package supplied

import (
	"testing"

	"github.com/stretchr/testify/assert"
)

func TestOnlyWhatWasHandedOverWholeIsSupplied(t *testing.T) {
	sources := []string{
		"See https://a.example/menu, or [this](https://a.example/Wiki_(tea)) or <https://a.example/?q=1#top>.",
		"Look at b.example. 请看https://c.example/页面。Plums ripen in Ruritania; 李子熟了. Write to me@d.example",
	}
	for value, want := range map[string]bool{
		"https://a.example/menu": true, "https://a.example/menu/": true, "https://a.example/menu#prices": true,
		"https://a.example/Wiki_(tea)": true, "https://a.example/?q=1": true, "https://b.example/": true, "https://c.example/页面": true,
		"ruritania, PLUMS": true, "李子 10": true, "": true,

		"https://a.example/men": false, "https://a.example/MENU": false, "https://a.example/menu?pin=4711": false,
		"https://a.example/menu 12": false, "https://4711.b.example": false, "https://4711@b.example": false,
		"https://example/menu": false, "https://d.example": false,
		"plums 4711": false, "plum": false, "梨": false, "a.example/4711": false,
	} {
		assert.Equal(t, want, Missing([]string{value}, sources) == "", value)
	}
}
