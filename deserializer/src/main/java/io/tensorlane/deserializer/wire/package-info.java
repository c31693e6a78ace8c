/**
 * Internal. Reads the protobuf wire format of Example and SequenceExample in place.
 *
 * <p>These classes load eight bytes at a time, so every array given to them must extend {@link
 * io.tensorlane.deserializer.wire.Wire#PADDING} bytes past the record. What lies there has no
 * effect on a result.
 */
package io.tensorlane.deserializer.wire;
