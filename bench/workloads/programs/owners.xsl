<?xml version="1.0"?>
<!-- SPDX-License-Identifier: MIT -->
<!-- Sorts the items by owner, and makes a row of a table from each. -->
<xsl:stylesheet version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
  <xsl:template match="/items">
    <table>
      <xsl:for-each select="item">
        <xsl:sort select="@owner"/>
        <tr id="{@id}">
          <td><xsl:value-of select="concat(@owner, ': ', tag)"/></td>
          <td><xsl:value-of select="substring-after(note, ' ')"/></td>
        </tr>
      </xsl:for-each>
    </table>
  </xsl:template>
</xsl:stylesheet>
