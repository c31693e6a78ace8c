/** Internal. Frames records and compresses the file. */
package io.tensorlane.serializer.framing;
