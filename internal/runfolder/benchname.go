package runfolder

import (
	"fmt"
	"regexp"
	"strings"

	"github.com/cyclebench/cyclebench/internal/result"
)

const (
	armKey         = "/arm"
	baselinePrefix = "baseline:"
)

// Besides spaces and the escape itself, these match what would change how a name is split: a key
// in a workload; and in an arm a slash, the two marks that benchName adds, and a final -N, which
// benchstat takes for GOMAXPROCS.
var (
	reservedInWorkload = regexp.MustCompile(`[\pZ\pC%=]`)
	reservedInArm      = regexp.MustCompile(`[\pZ\pC%/#]|^` + baselinePrefix + `|-\d+$`)
)

// benchName names a sample's line, as in Basic/100Nodes/arm=store=flat. earlier counts the names
// given so far in the round, so that an arm that was asked for twice has two columns.
func benchName(s result.Sample, earlier map[string]int) string {
	arm := reservedInArm.ReplaceAllStringFunc(s.Arm, percentEncode)
	if s.Baseline {
		arm = baselinePrefix + arm
	}
	name := reservedInWorkload.ReplaceAllStringFunc(s.Workload, percentEncode) + armKey + "=" + arm
	earlier[name]++
	if n := earlier[name]; n > 1 {
		return fmt.Sprintf("%s#%d", name, n)
	}
	return name
}

func percentEncode(text string) string {
	var out strings.Builder
	for _, b := range []byte(text) {
		fmt.Fprintf(&out, "%%%02X", b)
	}
	return out.String()
}
