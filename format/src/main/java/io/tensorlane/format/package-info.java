/** Internal. The exception types that every module throws. */
package io.tensorlane.format;
