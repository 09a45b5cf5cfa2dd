package repo

// Node is this node's name in events.
func (d *Directory) Node() string { return d.node }
