"""What the shipped profiles make of other graphs' predicates."""

import pytest

from kgsparql.graph.profile_file import load_profile, shipped_profiles

WORDS = {
    "treatment": """
        treats treated_by ameliorates_condition condition_ameliorated_by preventative_for_condition
        has_preventative_intervention TREATS_CtD CtD PALLIATES_CpD therapeutic indication
        rev_indication drug_treats_disease IS_INDICATED_FOR approved_for may_be_treated_by
        may_be_prevented_by regimen_has_accepted_use_for_disease usedToTreat PREVENTS
        clinically_tested_approved_unknown_phase symptomatic_treatment GNBR::T::Compound:Disease
    """,
    "trial": """
        treats_or_applied_or_studied_to_treat studied_to_treat treated_in_studies_by
        subject_of_treatment_application_or_study_for_treatment_by in_clinical_trials_for
        tested_by_clinical_trials_of in_preclinical_trials_for tested_by_preclinical_trials_of
        beneficial_in_models_for models_demonstrating_benefits_for applied_to_treat
        treatment_applications_from off-label_use rev_off-label_use NEG_TREATS not_indication
        does-not-prevent clinically_tested_terminated_phase_2 failed_to_treat not_approved_for
        resistant_to_treatment_with
    """,
    "negated": """
        NEG_AFFECTS is-not-part-of disease_phenotype_negative phenotype_absent has_no_effect_on
        anatomy_protein_absent disease_excludes_finding not_contraindicated_in not_inhibitor
        non-inhibitor inactive_against
    """,
    "contraindication": """
        contraindicated_in has_contraindication rev_contraindication contra-indication ci_with
        treatment_contraindicated_for
    """,
    "side_effect": """
        has_adverse_event is_side_effect_of CAUSES_CcSE CcSE drug_effect rev_drug_effect
        adverseReaction exacerbates_condition treatment_side_effect
    """,
    "inhibits": """
        decreases_activity_of decreases_amount_or_activity_of INHIBITS antagonist inverse_agonist
        antisense_inhibitor negative_allosteric_modulator channel_blocker
    """,
    "activates": "increases_activity_of STIMULATES agonist partial_agonist positive_modulator",
    "targets": "target has_target",
    "causal_gene": "has_causal_gene has_material_basis_in_germline_mutation_in",
    "risk_gene": "genetically_associated_with",
    "phenotype": "has_phenotype PRESENTS_DpS disease_phenotype_positive manifestation_of",
    "interaction": "interacts_with ddi-interactor-in",
    None: """
        indicates has_therapeutic_class negatively_regulates annotates is_a causes binds
        inactivation_rate industrial_use approved_by associated_with
    """,
}


@pytest.mark.parametrize("name", shipped_profiles())
def test_other_graphs_words_have_their_role(name):
    profile = load_profile(name)
    expected = {word: role for role, words in WORDS.items() for word in words.split()}
    assert {word: profile.role(f"http://example.org/{word}") for word in expected} == expected


def test_a_profiles_own_word_outranks_a_general_rule(tmp_path):
    (tmp_path / "own.toml").write_text(
        '[roles]\ntreatment = ["won_trial_for"]\ntargets = ["http://example.org/treats"]'
    )
    profile = load_profile(tmp_path / "own.toml")
    assert profile.role("http://example.org/won_trial_for") == "treatment"
    assert profile.role("http://example.org/treats") == "targets"
