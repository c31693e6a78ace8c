/**
 * Internal, but for the names of {@code LanceSource}, {@code LanceCatalog} and {@code
 * LanceExtension} in settings.
 */
package io.tensorlane.connector.lance;
