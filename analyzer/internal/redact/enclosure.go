package redact

import "strings"

// An enclosure is what surrounds a setting, where that makes an innocent name a secret's.
type enclosure struct {
	tokenDepth    int  // how many braces are open since "tokens {"
	inLoginModule bool // the scan is in a JAAS statement, which ends at a semicolon
}

// openBrace takes note of the brace at i.
func (s *scanner) openBrace(i int) {
	heading := strings.TrimRight(s.line[max(i-32, 0):i], " \t\\\"=:")
	if s.tokenDepth > 0 || name(heading).endsIn("tokens") {
		s.tokenDepth++
	}
}

func (s *scanner) closeBrace() { s.tokenDepth = max(s.tokenDepth-1, 0) }

// enclosedKind says what a name promises because of the braces around it.
func (s *scanner) enclosedKind(word string) nameKind {
	if s.tokenDepth == 0 {
		return innocentName
	}
	// These are Consul's names for its tokens.
	if equalsAnyFold(word, "agent", "agent_master", "agent_recovery", "config_file_service_registration",
		"default", "dns", "initial_management", "master", "replication") {
		return secretName
	}
	return keyName
}

// scanLoginModule masks user_NAME="password", with which Kafka and ZooKeeper list their accounts.
func (s *scanner) scanLoginModule(start, end int) int {
	word := s.line[start:end]
	if strings.HasSuffix(word, "LoginModule") {
		s.inLoginModule = true
	}
	if !s.inLoginModule || !strings.HasPrefix(word, "user_") {
		return 0
	}
	if at(s.line, end) == '@' {
		end = span(s.line, end+1, nameByte)
	}
	sign := span(s.line, end, blank)
	if !s.equalsAt(sign) {
		return 0
	}
	return s.maskArgument(span(s.line, sign+1, blank), 0)
}

func (s *scanner) endLoginModule() {
	if !s.comment && strings.HasSuffix(s.line, ";") {
		s.inLoginModule = false
	}
}
