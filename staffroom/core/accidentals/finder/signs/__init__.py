"""Finding signs of any class: the further shipped ones, a workspace's own, and the shapes of note heads."""
