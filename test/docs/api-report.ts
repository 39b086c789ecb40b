import { resolve } from "node:path";
import ts from "typescript";

/** A page per package with every public declaration, read from the built types that users get. */
export function apiPages(entries) {
  const options = { module: ts.ModuleKind.NodeNext, skipLibCheck: true, types: [] };
  const program = ts.createProgram(
    entries.map(({ types }) => resolve(types)),
    options,
  );
  const checker = program.getTypeChecker();
  const original = (symbol) => (symbol.flags & ts.SymbolFlags.Alias ? checker.getAliasedSymbol(symbol) : symbol);
  const exportsOf = ({ types }) =>
    checker.getExportsOfModule(checker.getSymbolAtLocation(program.getSourceFile(resolve(types))));

  /** The package's unexported types that its exports mention: users depend on those too. */
  function supporting(name, shown) {
    const found = new Set(shown);
    const isOwnType = (declaration) =>
      ts.isSourceFile(statementOf(declaration).parent ?? declaration) &&
      declaration.getSourceFile().fileName.includes(`/packages/${name}/dist/`);
    function visit(node) {
      const symbol = ts.isIdentifier(node) && checker.getSymbolAtLocation(node);
      if (symbol && original(symbol).declarations?.some(isOwnType)) found.add(original(symbol));
      ts.forEachChild(node, visit);
    }
    for (const symbol of found) for (const declaration of symbol.declarations.filter(isOwnType)) visit(declaration);
    return [...found].filter((symbol) => !shown.has(symbol));
  }

  const names = [...new Set(entries.map(({ name }) => name))];
  return names.map((name) => {
    const shown = new Set();
    const sections = entries
      .filter((entry) => entry.name === name)
      .map((entry) => {
        const symbols = exportsOf(entry).map(original);
        const repeated = symbols.filter((symbol) => shown.has(symbol)).map((symbol) => `\`${symbol.name}\``);
        const fresh = symbols.filter((symbol) => !shown.has(symbol) && shown.add(symbol));
        const note = repeated.length > 0 ? `Exports ${repeated.sort().join(", ")}, as above.\n\n` : "";
        return `## \`${entry.specifier}\`\n\n${note}${declarations(fresh)}`;
      });
    const unexported = supporting(name, shown);
    if (unexported.length > 0) sections.push(`## Types that these use\n\n${declarations(unexported)}`);
    const intro =
      "Generated from the source by `npm run docs`. A test fails when the public API differs from this page.";
    return { name, page: `${`# @understudy/${name}\n\n${intro}\n\n${sections.join("")}`.trimEnd()}\n` };
  });
}

function statementOf(declaration) {
  return ts.isVariableDeclaration(declaration) ? declaration.parent.parent : declaration;
}

function declarations(symbols) {
  return symbols
    .toSorted((a, b) => a.name.localeCompare(b.name, "en"))
    .map(({ name, declarations: all }) => {
      const texts = all
        .map(statementOf)
        .map((node) => (node.jsDoc ? `${node.jsDoc.at(-1).getText()}\n` : "") + node.getText());
      const code = texts
        .join("\n")
        .replace(/^declare /gm, "")
        .replace(/^( {4})+/gm, (indent) => indent.slice(indent.length / 2));
      return `### ${name}\n\n\`\`\`typescript\n${code}\n\`\`\`\n\n`;
    })
    .join("");
}
