/** Internal, but for the names of {@code LanceSource} and {@code PathCatalog} in settings. */
package io.tensorlane.connector.lance;
