#include "runtime-validate/format/Stamp.h"
#include "runtime-validate/support/System.h"

namespace cudatidy::runtime {

Json Stamp::apply(const Json &Body) const {
  Json Document;
  Document.add("format", toJson(std::string(Format)));
  Document.add("version", toJson(Version));
  for (size_t I = 0; I < Body.Keys.size(); ++I)
    Document.add(Body.Keys[I], Body.Items[I]);
  return Document;
}

Result<Json> Stamp::open(std::string_view Text) const {
  Result<Json> Document = Json::parse(Text);
  if (!Document)
    return Document;
  const Json *Name = Document->member("format");
  const Json *Number = Document->member("version");
  if (!Name || Name->String != Format || !Number || Number->Integer < 1)
    return Failure{"it is another kind of file"};
  if (Number->Integer > Version)
    return Failure{"it has version " + std::to_string(Number->Integer) +
                   ", and this cuda-tidy reads up to version " +
                   std::to_string(Version) + "; use a newer one"};
  return Document;
}

Failure Stamp::reject(const std::string &Path, const std::string &Why) const {
  return {"cannot read '" + Path + "' as " + Format + ": " + Why};
}

Result<Json> Stamp::readDocument(const std::string &Path) const {
  Result<std::string> Text = readFile(Path);
  if (!Text)
    return Text.failure();
  Result<Json> Document = open(*Text);
  if (!Document)
    return reject(Path, Document.message());
  return Document;
}

} // namespace cudatidy::runtime
