"""A real Kubernetes control plane and a node without containers, on loopback."""
