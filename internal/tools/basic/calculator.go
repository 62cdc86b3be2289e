package basic

import (
	"context"
	"encoding/json"
	"errors"
	"math"
	"math/big"
	"regexp"
	"strconv"
	"strings"
	"sync"

	"github.com/expr-lang/expr/ast"
	"github.com/expr-lang/expr/parser"
	"golang.org/x/text/width"

	"github.com/myelin/myelin/bridge/tool"
	"github.com/myelin/myelin/internal/base/wording"
)

const (
	maxExpression = 1000 // bytes
	maxExactBits  = 4096 // a longer fraction is rounded to a float
	roundedDigits = 15
)

var (
	errByZero  = errors.New("division by zero")
	errTooBig  = errors.New("the number is too large")
	errNotMath = errors.New("use only numbers, + - * / % ^, brackets, pi, e and functions such as sqrt(2)")

	signs = strings.NewReplacer("×", "*", "÷", "/", "−", "-", "π", "pi", "²", "^2", "³", "^3")
	words = sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(`[\w.]+`) })
)

type calculatorArgs struct {
	Expression tool.NumberOrText `json:"expression"`
}

type answer struct {
	Result  json.Number `json:"result"`
	Rounded bool        `json:"rounded,omitempty"`
}

func calculate(_ context.Context, _ tool.Call, args calculatorArgs) (answer, error) {
	if len(args.Expression) > maxExpression {
		return answer{}, tool.Failf("the expression is over %d bytes; work it out in parts", maxExpression)
	}
	c := calculation{text: plain(string(args.Expression))}
	value, err := c.run()
	if err != nil {
		cause, _, _ := strings.Cut(err.Error(), "\n")
		return answer{}, tool.Failf("cannot work out %.80q: %s", args.Expression, cause)
	}
	if places, ends := value.FloatPrec(); ends && places <= 30 && !c.rounded {
		return answer{Result: json.Number(value.FloatString(places))}, nil
	}
	return answer{json.Number(new(big.Float).SetRat(value).Text('g', roundedDigits)), true}, nil
}

// plain rewrites arithmetic as people type it into what the parser takes.
func plain(text string) string {
	text = strings.ToLower(signs.Replace(width.Fold.String(text)))
	text = strings.TrimRight(wording.OneLine(text), "=? ")
	return words().ReplaceAllStringFunc(text, func(word string) string {
		if len(word) > 18 && strings.Trim(word, "0123456789") == "" {
			return word + ".0" // the parser refuses an integer beyond 64 bits
		}
		return word
	})
}

// A calculation walks expr-lang's tree with exact fractions, because its own
// machine wraps integers round, and can loop.
type calculation struct {
	text    string
	rounded bool
}

func (c *calculation) run() (*big.Rat, error) {
	// To the parser these begin a comment, so 7//2 would be 7.
	if c.text == "" || strings.Contains(c.text, "//") || strings.Contains(c.text, "/*") {
		return nil, errNotMath
	}
	tree, err := parser.Parse(c.text)
	if err != nil {
		return nil, err
	}
	return c.value(tree.Node)
}

func (c *calculation) value(n ast.Node) (*big.Rat, error) {
	x, err := c.node(n)
	if err != nil || bits(x) <= maxExactBits {
		return x, err
	}
	return c.approximate(float(x))
}

func (c *calculation) node(n ast.Node) (*big.Rat, error) {
	switch n := n.(type) {
	case *ast.IntegerNode:
		return big.NewRat(int64(n.Value), 1), nil
	case *ast.FloatNode:
		// As it was written, since 0.1 has no float.
		if x, ok := new(big.Rat).SetString(string([]rune(c.text)[n.Location().From:n.Location().To])); ok {
			return x, nil
		}
	case *ast.IdentifierNode:
		if constant, ok := map[string]float64{"pi": math.Pi, "e": math.E}[n.Value]; ok {
			return c.approximate(constant)
		}
	case *ast.UnaryNode:
		return c.operate(n.Operator, &ast.IntegerNode{}, n.Node)
	case *ast.BinaryNode:
		return c.operate(n.Operator, n.Left, n.Right)
	case *ast.BuiltinNode:
		return c.call(n.Name, n.Arguments)
	case *ast.CallNode:
		return c.call(n.Callee.String(), n.Arguments)
	}
	return nil, errNotMath
}

func (c *calculation) values(nodes ...ast.Node) (xs []*big.Rat, err error) {
	xs = make([]*big.Rat, len(nodes))
	for i, n := range nodes {
		if xs[i], err = c.value(n); err != nil {
			return nil, err
		}
	}
	return xs, nil
}

func (c *calculation) operate(operator string, left, right ast.Node) (*big.Rat, error) {
	xs, err := c.values(left, right)
	if err != nil {
		return nil, err
	}
	x, y := xs[0], xs[1]
	if y.Sign() == 0 && (operator == "/" || operator == "%") {
		return nil, errByZero
	}
	switch operator {
	case "+":
		return x.Add(x, y), nil
	case "-":
		return x.Sub(x, y), nil
	case "*":
		return x.Mul(x, y), nil
	case "/":
		return x.Quo(x, y), nil
	case "%":
		return x.Sub(x, y.Mul(y, floor(new(big.Rat).Quo(x, y)))), nil
	case "^", "**":
		return c.power(x, y)
	}
	return nil, errNotMath
}

func (c *calculation) power(x, y *big.Rat) (*big.Rat, error) {
	if x.Sign() == 0 && y.Sign() < 0 {
		return nil, errByZero
	}
	if !y.IsInt() || math.Abs(float(y))*float64(bits(x)) > 2*maxExactBits {
		return c.approximate(math.Pow(float(x), float(y)))
	}
	if y.Sign() < 0 {
		x.Inv(x)
	}
	times := new(big.Int).Abs(y.Num())
	return x.SetFrac(new(big.Int).Exp(x.Num(), times, nil), new(big.Int).Exp(x.Denom(), times, nil)), nil
}

func (c *calculation) approximate(f float64) (*big.Rat, error) {
	if math.IsNaN(f) {
		return nil, errors.New("it has no real value")
	}
	x, finite := new(big.Rat).SetString(strconv.FormatFloat(f, 'g', -1, 64))
	if !finite {
		return nil, errTooBig
	}
	c.rounded = true
	return x, nil
}

func bits(x *big.Rat) int { return max(x.Num().BitLen(), x.Denom().BitLen()) }

func float(x *big.Rat) float64 {
	f, _ := x.Float64()
	return f
}
