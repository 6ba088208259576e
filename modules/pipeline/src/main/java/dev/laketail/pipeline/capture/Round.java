package dev.laketail.pipeline.capture;

import dev.laketail.core.source.Position;
import java.util.List;

/** All that the log held up to one source commit, since the round before. */
public record Round(Position end, List<Delivery> deliveries, int largestRowBytes) {}
