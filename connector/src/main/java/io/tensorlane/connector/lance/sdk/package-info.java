/**
 * Internal. Every call to the Lance SDK. The native library aborts the process on many a bad
 * argument, so what reaches it is checked in Java first.
 */
package io.tensorlane.connector.lance.sdk;
