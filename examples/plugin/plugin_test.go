package plugin_test

import (
	"testing"

	"github.com/cyclebench/cyclebench/bench"

	"example.com/plugin"
)

func BenchmarkWith(b *testing.B) { bench.Run(b, bench.WithPlugin(plugin.Name, plugin.New)) }

func BenchmarkWithout(b *testing.B) { bench.Run(b) }
