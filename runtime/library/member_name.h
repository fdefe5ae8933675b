// Access to java.lang.invoke.MemberName. The VM injects a field `vmtarget` into it, which holds a Method* or a Field*.
#pragma once

#include "runtime/object/method.h"
#include "runtime/object/well_known.h"

namespace moka::library {

// Makes the MemberName refer to a method. If `dispatches` is set, a call through it selects by the receiver, as
// invokevirtual does; otherwise it runs exactly this method. `named` is the class in which the search for the method
// began.
void setMemberMethod(Handle memberName, Method& method, Class* named, bool dispatches);

// Returns the descriptor for the value of MemberName.type, which may be a MethodType, a Class or a descriptor string.
std::string descriptorOfType(Object* type);

// The value of ClassFrameInfo.flags for a frame of this method. It has the bits of MemberName.flags.
int32_t frameFlagsOf(const Method& method);

inline Method* methodOfMember(Handle memberName) { return memberName->at<Method*>(offsets.MemberName_vmtarget); }

}  // namespace moka::library
