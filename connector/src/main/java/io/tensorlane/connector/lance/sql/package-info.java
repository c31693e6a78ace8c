/** The statements that lance-spark and Delta add to Spark's SQL. Each runs a maintenance action. */
package io.tensorlane.connector.lance.sql;
