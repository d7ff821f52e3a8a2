// Cyclebench, with the example plugin linked in.
package main

import (
	"github.com/cyclebench/cyclebench/bench"

	"example.com/plugin"
)

func main() { bench.Main(bench.WithPlugin(plugin.Name, plugin.New)) }
