package io.tensorlane.deserializer.framing;

import java.io.Serializable;

/**
 * How strictly frames are read.
 *
 * @param verifyChecksums whether the data's checksum is checked; the length's always is
 * @param dropMalformed whether damage is skipped rather than an error
 */
public record FramingRules(boolean verifyChecksums, int maxRecordBytes, boolean dropMalformed)
    implements Serializable {}
