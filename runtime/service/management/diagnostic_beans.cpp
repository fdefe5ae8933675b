// The DiagnosticCommand bean, which offers the table of commands over JMX, and HotSpotDiagnosticMXBean.dumpHeap.
#include "runtime/service/commands/command.h"
#include "runtime/service/heap_dump/heap_dump.h"
#include "runtime/service/management/management.h"

namespace moka::library::management {
namespace {

using commands::Command;
using commands::Parameter;

// The layout of these three structs is that which the JDK's libmanagement_ext expects.
struct PermissionReport {
  const char* className;
  const char* name;
  const char* action;
};

struct CommandReport {
  const char* name;
  const char* description;
  const char* impact;
  PermissionReport permission;
  jint parameterCount;
  jboolean isEnabled;
};

struct ParameterReport {
  const char* name;
  const char* description;
  const char* type;
  const char* byDefault;
  jboolean isMandatory;
  jboolean isOption;
  jboolean mayRepeat;
  jint position;  // Among the arguments, or -1 for an option.
};

// In the order of commands::Permission.
constexpr PermissionReport kPermissions[] = {{"java.lang.management.ManagementPermission", "monitor", nullptr},
                                             {"java.lang.management.ManagementPermission", "control", nullptr},
                                             {"java.util.PropertyPermission", "*", "read"}};

// Encodes a string in a charset. The VM's own modified UTF-8 would spoil a file name with a character beyond U+FFFF.
Result<std::string> encode(Thread& self, Handle text, std::string_view charset) {
  if (!text) return raise(self, Error::NullPointer);
  Handle charsetName = MOKA_TRY(newString(self, charset));
  Handle bytes = MOKA_TRY(callVirtual(self, "getBytes", "(Ljava/lang/String;)[B", {text, charsetName})).asHandle();
  return std::string(bytes->elements<char>(), bytes->length());
}

Result<const Command*> commandNamed(Thread& self, Handle name) {
  if (!name) return raise(self, Error::NullPointer);
  const Command* command = commands::table().find(textOf(name), true);
  if (command == nullptr) return raise(self, Error::IllegalArgument, "Unknown diagnostic command: {}", textOf(name));
  return command;
}

Result<Handle> getCommandNames(Thread& self) {
  std::vector<std::string> names;
  for (const Command* command : commands::table().all(true)) names.emplace_back(command->name);
  return newStringArray(self, names);
}

Result<void> describeCommands(Thread& self, Handle names, CommandReport* reports) {
  std::fill_n(reports, names->length(), CommandReport{});  // The JDK reads them even after an exception.
  for (int32_t i = 0; i < names->length(); i++) {
    const Command& command = *MOKA_TRY(commandNamed(self, getElement(self, names, i)));
    reports[i] = {.name = command.name,
                  .description = command.description,
                  .impact = command.impact,
                  .permission = kPermissions[static_cast<int>(command.permission)],
                  .parameterCount = static_cast<jint>(command.parameters.size()),
                  .isEnabled = true};
  }
  return {};
}

Result<void> describeParameters(Thread& self, Handle name, ParameterReport* reports) {
  jint position = 0;
  for (const Parameter& parameter : MOKA_TRY(commandNamed(self, name))->parameters) {
    *reports++ = {.name = parameter.name,
                  .description = parameter.description,
                  .type = commands::nameOf(parameter.type),
                  .byDefault = parameter.byDefault,
                  .isMandatory = parameter.isMandatory,
                  .isOption = parameter.isOption,
                  .mayRepeat = false,
                  .position = parameter.isOption ? -1 : position++};
  }
  return {};
}

Result<Handle> executeCommand(Thread& self, Handle line) {
  std::string output;
  Checked<> done = commands::execute(self, MOKA_TRY(encode(self, line, "UTF-8")), true, output);
  if (done) return newString(self, output);
  if (self.hasException()) return Thrown{};
  return raiseMessage(self, Error::IllegalArgument, done.error().message);
}

// The bean would announce a change to the table of commands, and there never is one.
void setChangesAnnounced(Thread& /*self*/, bool /*isOn*/) {}

Result<jint> dumpHeap(Thread& self, Handle path, bool liveOnly) {
  Handle property = MOKA_TRY(newString(self, "sun.jnu.encoding"));
  // System.getProperty would ask a security manager, which the caller need not have satisfied.
  Class* system = MOKA_TRY(bootClass(self, "java/lang/System"));
  Value properties = getField(self, system->mirror(), system, "props");
  Value charset =
      MOKA_TRY(callVirtual(self, "getProperty", "(Ljava/lang/String;)Ljava/lang/String;", {properties, property}));
  std::string file = MOKA_TRY(encode(self, path, textOf(charset.asHandle())));
  Checked<heap_dump::Summary> dumped = heap_dump::write(self, {.path = file, .liveOnly = liveOnly});
  if (dumped) return 0;
  return raiseMessage(self, MOKA_TRY(bootClass(self, "java/io/IOException")), dumped.error().message);
}

}  // namespace

void addCommandFunctions(FunctionTable& table) {
  table.set<getCommandNames>(Function::GetDiagnosticCommands);
  table.set<describeCommands>(Function::GetDiagnosticCommandInfo);
  table.set<describeParameters>(Function::GetDiagnosticCommandArgumentsInfo);
  table.set<executeCommand>(Function::ExecuteDiagnosticCommand);
  table.set<setChangesAnnounced>(Function::SetDiagnosticFrameworkNotificationEnabled);
  table.set<dumpHeap>(Function::DumpHeap0);
}

}  // namespace moka::library::management
