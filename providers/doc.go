// Package providers turns a language model into a [panel.Skeptic].
package providers
