/** The bytes of Lance's data files, where the SDK shows too little of them or misreads them. */
package io.tensorlane.connector.lance.pages;
