"""How each kind of model turns a scene into an outlook: `method(scene, model, leads)`."""
