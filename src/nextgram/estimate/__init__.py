"""Every smoothing method turns counts into one kind of back-off table, so one scorer serves all."""
