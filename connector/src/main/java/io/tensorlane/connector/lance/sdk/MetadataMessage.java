package io.tensorlane.connector.lance.sdk;

import java.util.Arrays;
import java.util.List;

/**
 * The shape of the protobuf messages that describe a data file's pages: for each field, by its
 * number from 1, the message that it holds or else its kind.
 */
enum MetadataMessage {
  COLUMN("COLUMN_WRAPPER! PAGE numbers numbers"),
  COLUMN_WRAPPER("- COLUMN_DIRECT!"),
  COLUMN_DIRECT("COLUMN_ANY!"),
  COLUMN_ANY("url! COLUMN_ENCODING!"),
  COLUMN_ENCODING("one EMPTY bytes bytes"),
  PAGE("offsets sizes number PAGE_WRAPPER! number"),
  PAGE_WRAPPER("- PAGE_DIRECT!"),
  PAGE_DIRECT("PAGE_ANY!"),
  PAGE_ANY("url! layout!"),
  EMPTY(""),

  // Format 2.0
  ARRAY(
      "one ARRAY_FLAT NULLABLE ARRAY_VECTOR ARRAY_LIST EMPTY ARRAY_PAIR ARRAY_PAIR bytes bytes"
          + " bytes bytes bytes bytes bytes bytes bytes bytes bytes bytes bytes bytes"),
  ARRAY_FLAT("number! BUFFER! bytes"),
  BUFFER("number number"),
  NULLABLE("one ARRAY_LIST ARRAY_PAIR EMPTY"),
  ARRAY_VECTOR("number! ARRAY! number"),
  ARRAY_LIST("ARRAY! number number"),
  ARRAY_PAIR("ARRAY! ARRAY! number"),

  // Format 2.1
  LAYOUT("one MINI_BLOCK NO_VALUES FULL_ZIP bytes"),
  NO_VALUES("- - - - layers"),
  MINI_BLOCK("ENCODING ENCODING ENCODING! ENCODING number layers! number number number"),
  FULL_ZIP("number number number number number number ENCODING! layers!"),
  ENCODING(
      "one FLAT WRAPPING bytes THIRD_WRAPPED FLAT SECOND_WRAPPED bytes PAIR WRAPPING GENERAL VECTOR"
          + " bytes bytes"),
  FLAT("number! bytes"),
  WRAPPING("ENCODING! bytes"),
  SECOND_WRAPPED("bytes ENCODING!"),
  THIRD_WRAPPED("number! - ENCODING!"),
  PAIR("ENCODING! ENCODING!"),
  GENERAL("bytes! - ENCODING!"),
  VECTOR("number! ENCODING! number");

  /** A field's kind or message, and whether Lance takes its presence for granted. */
  record Member(String kind, boolean required) {}

  /** Whether the message holds exactly one of its fields. */
  final boolean choice;

  @SuppressWarnings("ImmutableEnumChecker") // The list is unmodifiable.
  final List<Member> members;

  MetadataMessage(String shape) {
    choice = shape.startsWith("one ");
    members =
        Arrays.stream(shape.split(" "))
            .skip(choice ? 1 : 0)
            .filter(kind -> !kind.isEmpty())
            .map(kind -> new Member(kind.replace("!", ""), kind.endsWith("!")))
            .toList();
  }
}
