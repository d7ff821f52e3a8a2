package workloads

import (
	"fmt"
	"path"

	resourcev1 "k8s.io/api/resource/v1"
	"k8s.io/apimachinery/pkg/api/resource"

	"github.com/cyclebench/cyclebench/internal/yamlfile"
)

// readCreateResourceDriver reads the opcode as Kubernetes 1.36 has it. Later releases use createAny.
func readCreateResourceDriver(r opReader) (planFunc, error) {
	var driver ResourceDriver
	deviceCount := r.newSetting("maxClaimsPerNode", readDeviceCount)
	err := r.decode(yamlfile.Fields{
		"driverName": yamlfile.Into(&driver.Name, word),
		"nodes":      yamlfile.Into(&driver.NodePattern, readGlob),
		"structuredParameters": func(yamlfile.Node) error {
			r.skip("needs the field structuredParameters of createResourceDriver, which Kubernetes has removed")
			return nil
		},
	}, "driverName", "nodes")
	return func(b *builder) (err error) {
		step := driver
		step.DeviceCount, err = deviceCount.get(b.scope)
		b.add(Step{ResourceDriver: &step})
		return err
	}, err
}

func readDeviceCount(n yamlfile.Node) (int, error) {
	count, err := smallInt(n)
	if err != nil || count > resourcev1.ResourceSliceMaxDevices {
		return 0, n.Expected(fmt.Sprintf("a whole number from 0 to %d, the most devices in a ResourceSlice", resourcev1.ResourceSliceMaxDevices))
	}
	return count, nil
}

func readGlob(n yamlfile.Node) (string, error) {
	pattern, err := word(n)
	if _, syntaxErr := path.Match(pattern, ""); err != nil || syntaxErr != nil {
		return "", n.Expected(`a pattern of node names, such as "node-*"`)
	}
	return pattern, nil
}

// NewResourceSlice returns the driver's slice for a node. Its attributes are those that
// scheduler_perf's claim templates select on.
func (d *ResourceDriver) NewResourceSlice(nodeName string) *resourcev1.ResourceSlice {
	devices := make([]resourcev1.Device, d.DeviceCount)
	for i := range devices {
		devices[i].Name = fmt.Sprint("instance-", i)
		devices[i].Capacity = map[resourcev1.QualifiedName]resourcev1.DeviceCapacity{"memory": {Value: resource.MustParse("1Gi")}}
		devices[i].Attributes = map[resourcev1.QualifiedName]resourcev1.DeviceAttribute{
			"dra.example.com/numa": {IntValue: new(int64(i))},
			"driverVersion":        {VersionValue: new("1.2.3")},
			"family":               {StringValue: new("GPU")},
			"model":                {StringValue: new("A100")},
		}
	}
	pool := resourcev1.ResourcePool{Name: nodeName, ResourceSliceCount: 1}
	return &resourcev1.ResourceSlice{
		Name: nodeName,
		Spec: resourcev1.ResourceSliceSpec{Driver: d.Name, NodeName: &nodeName, Pool: pool, Devices: devices},
	}
}
