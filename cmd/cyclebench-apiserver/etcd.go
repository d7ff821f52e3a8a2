package main

import (
	"net/url"

	"go.etcd.io/etcd/server/v3/embed"
)

// startEtcd listens on sockets in the working folder, which only this user can enter. Their names
// are relative because a long TMPDIR would overflow a socket's path.
func startEtcd() (address string, err error) {
	clients, peers := []url.URL{{Scheme: "unix", Host: "clients:0"}}, []url.URL{{Scheme: "unix", Host: "peers:0"}}
	config := embed.NewConfig()
	config.Dir, config.LogLevel = "etcd", "fatal"
	config.ListenClientUrls, config.AdvertiseClientUrls = clients, clients
	config.ListenPeerUrls, config.AdvertisePeerUrls = peers, peers
	config.InitialCluster = config.InitialClusterFromName(config.Name)
	// scheduler_perf's quota. A lone member has nobody to wait for before it elects itself.
	config.QuotaBackendBytes, config.TickMs, config.ElectionMs = 8<<30, 10, 100
	etcd, err := embed.StartEtcd(config)
	if err != nil {
		return "", err
	}
	select {
	case <-etcd.Server.ReadyNotify():
		return clients[0].String(), nil
	case err := <-etcd.Err():
		return "", err
	}
}
