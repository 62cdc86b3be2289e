package basic

import (
	"fmt"
	"maps"
	"math"
	"math/big"
	"slices"
	"strings"

	"github.com/expr-lang/expr/ast"
)

const maxFactorial = 500

var floatFunctions = map[string]func(float64) float64{
	"sqrt": math.Sqrt, "cbrt": math.Cbrt, "exp": math.Exp,
	"ln": math.Log, "log": math.Log, "log2": math.Log2, "log10": math.Log10,
	"sin": math.Sin, "cos": math.Cos, "tan": math.Tan, "asin": math.Asin, "acos": math.Acos, "atan": math.Atan,
}

func (c *calculation) call(name string, args []ast.Node) (*big.Rat, error) {
	xs, err := c.values(args...)
	if err != nil {
		return nil, err
	}
	one, two := len(xs) == 1, len(xs) == 2
	switch f := floatFunctions[name]; {
	case one && f != nil:
		if xs[0].Sign() == 0 && math.IsInf(f(0), 0) {
			return nil, fmt.Errorf("%s(0) has no value", name)
		}
		return c.approximate(f(float(xs[0])))
	case two && name == "log":
		return c.approximate(math.Log(float(xs[0])) / math.Log(float(xs[1])))
	case two && name == "pow":
		return c.power(xs[0], xs[1])
	case one && name == "abs":
		return xs[0].Abs(xs[0]), nil
	case one && name == "floor":
		return floor(xs[0]), nil
	case one && name == "ceil":
		return xs[0].Neg(floor(xs[0].Neg(xs[0]))), nil
	case one && name == "round":
		return round(xs[0], new(big.Rat))
	case two && name == "round":
		return round(xs[0], xs[1])
	case one && name == "factorial":
		n, err := whole(xs[0], maxFactorial, "factorial")
		return new(big.Rat).SetInt(new(big.Int).MulRange(1, int64(n))), err
	case len(xs) > 0 && name == "min":
		return slices.MinFunc(xs, (*big.Rat).Cmp), nil
	case len(xs) > 0 && name == "max":
		return slices.MaxFunc(xs, (*big.Rat).Cmp), nil
	}
	return nil, fmt.Errorf("no function %s of %d numbers; there are pow(x,y), log(x,base), round(x,places), min, max, and of one number abs, floor, ceil, factorial, %s",
		name, len(xs), strings.Join(slices.Sorted(maps.Keys(floatFunctions)), ", "))
}

func floor(x *big.Rat) *big.Rat { return new(big.Rat).SetInt(new(big.Int).Div(x.Num(), x.Denom())) }

// round takes halves away from zero.
func round(x, places *big.Rat) (*big.Rat, error) {
	n, err := whole(places, 30, "round, for its places,")
	x.SetString(x.FloatString(n))
	return x, err
}

func whole(x *big.Rat, most int, who string) (int, error) {
	if !x.IsInt() || x.Sign() < 0 || float(x) > float64(most) {
		return 0, fmt.Errorf("%s takes a whole number from 0 to %d", who, most)
	}
	return int(x.Num().Int64()), nil
}
