// Package cluster knows which nodes exist and carries messages between them.
//
// A Node is this process's place in the cluster, and a Member is any node as
// the view shows it. Who exists and who is up is read from a shared folder, so
// the view stays right when no message gets through.
//
// Messages travel over NATS. By default every node embeds a server, leaves its
// address in the folder and dials the addresses that it finds there, trusting
// only peers that hold the cluster's secret. With an External configuration
// the nodes are plain clients of a NATS cluster that someone else runs.
//
// Messages are hints. Each arrives at most once, those of one sender and topic
// arrive in order, and any may be lost, so a receiver must be able to find the
// same fact in the git directory.
//
// On an external NATS, a Gateway also reaches other services. It answers their
// requests, and appends to a Stream of JetStream, whose messages are no hints.
// It reaches the clusters of other cells too, by calls and through a Bucket.
package cluster
