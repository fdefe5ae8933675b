// java.lang.invoke.MemberName, whose injected `vmtarget` holds a Method* or a Field*.
#pragma once

#include "runtime/object/method.h"
#include "runtime/object/well_known.h"

namespace moka::library {

// Resolves the MemberName to a method, which it calls as invokevirtual would only if `dispatches`. `named` is the
// class in which the search began.
void setMemberMethod(Handle memberName, Method& method, Class* named, bool dispatches);

inline Method* methodOfMember(Handle memberName) { return memberName->at<Method*>(offsets.MemberName_vmtarget); }

}  // namespace moka::library
