"""One router a resource. Every route names its permission through the type of its `call`."""
