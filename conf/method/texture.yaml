_target_: seglab.core.texture.segmenter.TextureSegmenter
