package workloads

import (
	"encoding/json"
	"errors"
	"fmt"
	"strconv"
	"strings"
	"text/template"
)

var errDivideByZero = errors.New("division by zero")

// templateFuncs returns scheduler_perf's template functions. Those that make text, text/template's
// own included, report its size to spend: a loop could otherwise double a string without end.
func templateFuncs(spend func(bytes int) error) template.FuncMap {
	charge := func(text string) (string, error) { return text, spend(len(text)) }
	funcs := template.FuncMap{
		"Int": func(value any) (int, error) {
			number, err := toNumber(value)
			return int(number), err
		},
		"Mod": operator(remainder).foldToInt,
		"JSON": func(value any) (string, error) {
			var text strings.Builder
			encoder := json.NewEncoder(&text)
			encoder.SetEscapeHTML(false)
			if err := encoder.Encode(value); err != nil {
				return "", err
			}
			return charge(strings.TrimSuffix(text.String(), "\n"))
		},
		"printf": func(format string, args ...any) (string, error) { return charge(fmt.Sprintf(format, args...)) },
	}
	for name, op := range map[string]operator{
		"Add":      func(a, b float64) (float64, error) { return a + b, nil },
		"Subtract": func(a, b float64) (float64, error) { return a - b, nil },
		"Multiply": func(a, b float64) (float64, error) { return a * b, nil },
		"Divide":   quotient,
	} {
		funcs[name+"Float"], funcs[name+"Int"] = op.fold, op.foldToInt
	}
	for name, format := range map[string]func(...any) string{
		"print": fmt.Sprint, "println": fmt.Sprintln,
		"html": template.HTMLEscaper, "js": template.JSEscaper, "urlquery": template.URLQueryEscaper,
	} {
		funcs[name] = func(args ...any) (string, error) { return charge(format(args...)) }
	}
	return funcs
}

// An operator is arithmetic on two numbers.
type operator func(a, b float64) (float64, error)

// fold applies the operator from left to right.
func (op operator) fold(first any, rest ...any) (float64, error) {
	result, err := toNumber(first)
	if err != nil {
		return 0, err
	}
	for _, value := range rest {
		next, err := toNumber(value)
		if err != nil {
			return 0, err
		}
		if result, err = op(result, next); err != nil {
			return 0, err
		}
	}
	return result, nil
}

// foldToInt drops the fraction only at the end, as upstream does.
func (op operator) foldToInt(first any, rest ...any) (int, error) {
	result, err := op.fold(first, rest...)
	return int(result), err
}

func quotient(a, b float64) (float64, error) {
	if b == 0 {
		return 0, errDivideByZero
	}
	return a / b, nil
}

func remainder(a, b float64) (float64, error) {
	if int(b) == 0 {
		return 0, errDivideByZero
	}
	return float64(int(a) % int(b)), nil
}

func toNumber(value any) (float64, error) {
	switch value := value.(type) {
	case nil:
		return 0, errors.New("expected a number, found a value that is not set")
	case int:
		return float64(value), nil
	case float64:
		return value, nil
	case string:
		if number, err := strconv.ParseFloat(value, 64); err == nil {
			return number, nil
		}
	}
	return 0, fmt.Errorf("expected a number, found %.40q", fmt.Sprint(value))
}
