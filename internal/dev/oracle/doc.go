// Package oracle holds the back ends to the vendors' own Go SDKs. For one
// conversation, an SDK's requests and ours must agree on the wire, and it must
// read our test responses as we do.
//
// It is a module of its own, so that the SDKs reach no user of the library.
// The example shows how to wrap an SDK as a providers.Model.
package oracle
