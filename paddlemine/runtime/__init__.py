"""Running a bundle: back ends, pre- and post-processing, results, drawing and metrics. No toolkit is needed."""
