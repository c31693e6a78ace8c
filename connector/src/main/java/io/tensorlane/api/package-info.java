/** The classes that programs may rely on. All other packages are internal. */
package io.tensorlane.api;
