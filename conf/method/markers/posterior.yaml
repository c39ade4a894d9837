_target_: seglab.core.walk.markers.PosteriorMarkers
