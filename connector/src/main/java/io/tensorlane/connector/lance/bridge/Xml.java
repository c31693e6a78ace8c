package io.tensorlane.connector.lance.bridge;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import javax.xml.stream.XMLInputFactory;
import javax.xml.stream.XMLStreamException;
import javax.xml.stream.XMLStreamReader;

/** The little XML that S3 needs. */
final class Xml {
  private Xml() {}

  static String element(String name, String... children) {
    return "<" + name + ">" + String.join("", children) + "</" + name + ">";
  }

  static String text(String name, Object value) {
    return element(
        name, value.toString().replace("&", "&amp;").replace("<", "&lt;").replace(">", "&gt;"));
  }

  /** The text of every element of a name. */
  static List<String> texts(InputStream document, String name) throws Refusal {
    XMLInputFactory factory = XMLInputFactory.newDefaultFactory();
    factory.setProperty(XMLInputFactory.SUPPORT_DTD, false);
    List<String> texts = new ArrayList<>();
    try {
      XMLStreamReader reader =
          factory.createXMLStreamReader(new ByteArrayInputStream(document.readAllBytes()));
      while (reader.hasNext()) {
        if (reader.next() == XMLStreamReader.START_ELEMENT && reader.getLocalName().equals(name)) {
          texts.add(reader.getElementText());
        }
      }
    } catch (XMLStreamException | IOException e) {
      throw new Refusal(Refusal.BAD_REQUEST, "The request is not XML: " + e.getMessage());
    }
    return texts;
  }
}
