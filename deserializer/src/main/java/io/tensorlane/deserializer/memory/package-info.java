/** Internal. Allocation whose size the data decides. */
package io.tensorlane.deserializer.memory;
