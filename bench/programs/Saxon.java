// Checks: Saxon runs an XSLT 3.0 stylesheet that groups, sorts, joins and formats a library's loans.
// Packages: libsaxonhe-java
// Jars: Saxon-HE.jar
import java.io.StringReader;
import java.io.StringWriter;
import java.util.Random;
import java.util.concurrent.Callable;
import javax.xml.transform.*;
import javax.xml.transform.stream.StreamResult;
import javax.xml.transform.stream.StreamSource;

public class Saxon implements Callable<Long> {
    private static final int BOOKS = 1500, LOANS = 6000;

    private static final String STYLESHEET = """
        <xsl:stylesheet version="3.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform"
                        xmlns:xs="http://www.w3.org/2001/XMLSchema" xmlns:my="urn:my">
          <xsl:output method="html" indent="yes"/>
          <xsl:key name="loans" match="loan" use="@book"/>
          <xsl:function name="my:fine" as="xs:decimal">
            <xsl:param name="loan"/>
            <xsl:sequence select="max((0, days-from-duration(xs:date($loan/@back) - xs:date($loan/@out)) - 21)) * 0.15"/>
          </xsl:function>
          <xsl:template match="/library">
            <html><body>
              <xsl:for-each-group select="book" group-by="@shelf">
                <xsl:sort select="number(current-grouping-key())"/>
                <table><xsl:apply-templates select="current-group()"><xsl:sort select="title"/></xsl:apply-templates></table>
              </xsl:for-each-group>
              <xsl:for-each-group select="book/title/tokenize(., ' ')" group-by="lower-case(.)">
                <xsl:sort select="count(current-group())" order="descending"/>
                <xsl:sort select="current-grouping-key()"/>
                <p><xsl:value-of select="current-grouping-key(), count(current-group())"/></p>
              </xsl:for-each-group>
            </body></html>
          </xsl:template>
          <xsl:template match="book[key('loans', @id)]">
            <xsl:variable name="loans" select="key('loans', @id)"/>
            <tr>
              <td><xsl:value-of select="replace(title, '([aeiou])\\s', '$1-')"/></td>
              <td><xsl:value-of select="format-number(sum($loans ! my:fine(.)), '#,##0.00')"/></td>
              <td><xsl:value-of select="format-date(max($loans/xs:date(@out)), '[D] [MNn] [Y]')"/></td>
            </tr>
          </xsl:template>
          <xsl:template match="book"><tr class="unread"><td><xsl:value-of select="upper-case(title)"/></td></tr></xsl:template>
        </xsl:stylesheet>
        """;

    private final Templates templates;
    private final String library;

    public Saxon() throws TransformerException {
        templates = TransformerFactory.newInstance("net.sf.saxon.TransformerFactoryImpl", null)
                .newTemplates(new StreamSource(new StringReader(STYLESHEET)));
        Random random = new Random(1);
        StringBuilder text = new StringBuilder("<library>");
        for (int book = 0; book < BOOKS; book++) {
            text.append("<book id='" + book + "' shelf='" + random.nextInt(40) + "'><title>");
            for (int word = 0; word < 4; word++) text.append(Integer.toString(random.nextInt(900) * 7919, 36)).append(' ');
            text.append(book + "</title></book>");
        }
        for (int loan = 0; loan < LOANS; loan++) {
            var out = java.time.LocalDate.ofEpochDay(19_000 + random.nextInt(700));
            text.append("<loan book='" + random.nextInt(BOOKS) + "' out='" + out + "' back='" + out.plusDays(random.nextInt(60)) + "'/>");
        }
        library = text.append("</library>").toString();
    }

    @Override public Long call() throws TransformerException {
        StringWriter page = new StringWriter();
        templates.newTransformer().transform(new StreamSource(new StringReader(library)), new StreamResult(page));
        return (long) page.toString().hashCode();
    }
}
